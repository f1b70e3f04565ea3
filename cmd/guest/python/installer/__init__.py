"""What runs in the installer's sandbox. docs/architecture.md maps these modules."""
