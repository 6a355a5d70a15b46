"""What any page needs: the site's frame, sign-ins, limits and live updates."""
