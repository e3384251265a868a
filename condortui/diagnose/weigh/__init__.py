"""Harm decides the alarm: what each finding costs, who must act, and how soon."""
