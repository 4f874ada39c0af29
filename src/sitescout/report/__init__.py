"""The page, figures, workbook and GeoPackage."""
