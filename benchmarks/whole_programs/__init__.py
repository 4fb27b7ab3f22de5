"""The measurements of programs.py."""
