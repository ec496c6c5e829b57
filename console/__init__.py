"""The console: a Django admin site, scoped by membership."""
