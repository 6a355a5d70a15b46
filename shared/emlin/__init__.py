"""A self-hosted referee for puzzle and bot competitions."""
