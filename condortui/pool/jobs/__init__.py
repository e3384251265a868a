"""Jobs and their runs, joined from every log and from the schedds' answers."""
