"""Panels and their marks: the only code that generates SVG or Plotly figures.

Positions and lengths are in one of four units:

data units     the values on the axes of a `Plot` or a `Surface`; y increases upwards
percentages    of a plot's axis ranges, from its top left corner; the browser receives these
diagram units  those of a `Diagram`'s SVG view box, from its top left corner; about a pixel at 1280×720
pixels         the size of a mark on a plot, in a 1280×720 window; it scales with the font size
"""
