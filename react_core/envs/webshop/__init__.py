"""A reimplementation of WebShop (Yao et al., 2022), as the ReAct authors' notebook shows it to a model.

Unlike the real shop, it finds nouns and colours by word lists, so a loosely related product or a rare shade can score
differently. It searches with the same BM25, but a simpler word splitter. It draws prices once, not at every start. It
accepts `/` in searches and `#` in options, and has no hidden Attributes page. The model is sent the whole history, not
6,400 characters.

The match of a product's type scales the reward by 0, 0.1, 0.5 or 1, and buying nothing scores 0.

A goal from a running server (server.py) gets the same pages and buttons, with the server's search, texts and reward.
"""
