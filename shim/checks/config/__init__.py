"""Checks of the configs that the installer reads."""
