"""Running stages on workers, and the storage that workers share."""
