"""Request and result models, in files named like the routers."""
