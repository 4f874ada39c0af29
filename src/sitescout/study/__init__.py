"""The density study: the paper's steps, with honest figures beside them."""
