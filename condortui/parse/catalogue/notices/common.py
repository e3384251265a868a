"""Notices that any daemon may log."""

from condortui.model.notice import Notice

NOTICES: tuple[Notice, ...] = ()
