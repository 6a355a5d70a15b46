"""A client for phpBB boards, which reads their pages and sends their forms as a member would."""
