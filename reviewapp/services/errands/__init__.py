"""Errands: work for models that is not a pass.

A kind of errand is a module here, named by `ErrandKind`, with `run(session) -> dict`. That may be
run many times, after a crash or a pasted reply, and must ask the same steps each time. If the
module has `apply(errand)`, that writes what follows from the result, as the errand ends.
"""
