"""Every feature through every interface, on both databases, at three sizes."""
