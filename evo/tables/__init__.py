"""Tables as people save them: CSV, TSV, xlsx, JSON, or one value a line."""
