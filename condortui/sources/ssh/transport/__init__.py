"""Connects and logs in, and speaks SFTP."""
