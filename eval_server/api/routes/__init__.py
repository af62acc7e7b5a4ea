"""One module for each group of routes. Each route declares its permission with `declare_policy`."""
