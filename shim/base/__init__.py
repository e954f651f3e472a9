"""What every other part uses. It knows nothing of the rest."""
