"""One module for each rewrite. Each has `propose(site, project)`, which yields proposals, the best first."""
