"""Arithmetic written down for a browser to work through, so that none is written twice.

A `Blanks` is an array whose values are not known yet. NumPy code that is given one runs as usual,
and leaves each sum, product and look-up as a step of a `Worksheet`. `worksheet.js` fills in the
blanks and takes the steps.
"""
