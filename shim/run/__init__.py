"""The journey of an installer's command: selection, assessment, delegation, and what follows."""
