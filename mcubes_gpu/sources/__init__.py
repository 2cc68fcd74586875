"""Everything that has a surface: scenes, formulas, functions, volumes, textures and particles.

`parsing` reads what the user gave, and `kinds` makes a `Source` of it. A source may also be a
`Field`, which has values between its samples, or an `ArraySource`, whose samples are on the host.
"""
