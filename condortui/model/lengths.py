"""Lengths of time, in seconds."""

MINUTE = 60
QUARTER_HOUR = 15 * MINUTE  # Every zone's offset from UTC is a multiple of this.
HALF_HOUR = 30 * MINUTE
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
