"""Sources of samples, each in a module or a folder of its name. What several use is in `shared`.

Plug-ins build on `protocol`, `ticker` and `rates`. `registry` finds a source, and `survey` tries one out.
"""
