"""What all frameworks share. Nothing here imports one."""
