"""An arena as an optimizer meets it: the task interface, and a task's definition."""
