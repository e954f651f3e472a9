"""What an installer binary is and holds. Everything here reads it; nothing runs it."""
