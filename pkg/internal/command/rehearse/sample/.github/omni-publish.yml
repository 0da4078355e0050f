articles: posts/*.md
site-url: https://blog.example.com
permalink: /posts/:slug/
# A first run publishes nothing that was already out, unless it is told to.
since: all
daily-limit: 2
