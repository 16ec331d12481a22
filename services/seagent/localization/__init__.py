"""The Localization service: from an issue to the files and symbols that its fix will change."""
