"""What file and text readers give, and the ports through which they are reached."""
