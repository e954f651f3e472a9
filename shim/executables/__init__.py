"""ELF and Mach-O headers: which machine a program is for, and what it asks of it."""
