"""Whatever has a surface: a scene, a formula, a function, a volume or particles.

Each is a `Source`, which fills a 3D texture and answers every question about itself, so that no
other package asks which kind it has. A label, a blur, caps and subsampling each wrap a source.
"""
