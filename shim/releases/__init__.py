"""Getting installers and keeping them: versions, sources, download, verification and the store."""
