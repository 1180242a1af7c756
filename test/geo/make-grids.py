"""Prints grids.json: a position in each national grid, where pyproj puts it in WGS 84, and the area around it."""
import json

from pyproj import CRS, Transformer

# An EPSG code, and the longitude and latitude of a town that uses it.
TOWNS = [
    (27700, -1.9, 52.48), (29903, -6.26, 53.35), (2157, -8.47, 51.9), (31370, 4.35, 50.85), (28992, 4.9, 52.37),
    (2154, 2.35, 48.85), (27572, 4.83, 45.76), (21781, 7.44, 46.95), (2056, 8.54, 47.37), (31467, 8.68, 50.11),
    (25832, 9.99, 53.55), (31256, 16.37, 48.21), (5514, 14.42, 50.08), (2065, 16.6, 49.2), (23700, 19.04, 47.5),
    (2180, 21.01, 52.23), (3844, 26.1, 44.43), (2100, 23.73, 37.98), (3003, 9.19, 45.46), (23030, -3.7, 40.42),
    (20790, -9.14, 38.72), (3006, 18.07, 59.33), (3021, 11.97, 57.71), (2393, 24.94, 60.17), (28407, 37.62, 55.75),
    (2039, 34.78, 32.08), (22992, 31.24, 30.04), (2048, 18.42, -33.92), (21037, 36.82, -1.29), (26191, -6.84, 34.02),
    (24378, 77.21, 28.61), (3375, 101.69, 3.14), (3414, 103.82, 1.35), (24047, 100.5, 13.75), (2326, 114.17, 22.3),
    (3826, 121.56, 25.03), (5174, 126.98, 37.57), (30169, 139.69, 35.69), (6677, 139.69, 35.69), (4549, 118.8, 32.05),
    (4528, 120.15, 30.28), (27200, 174.79, -41.29), (2193, 174.76, -36.85), (20255, 144.96, -37.81),
    (7856, 151.21, -33.87), (2263, -73.99, 40.73), (26771, -87.63, 41.88), (29193, -46.63, -23.55),
    (22195, -58.45, -34.6), (21897, -74.07, 4.71), (3857, 118.8, 32.05),
]
SIDE = 100

grids = []
for code, lon, lat in TOWNS:
    crs = CRS(code)
    x, y = map(round, Transformer.from_crs(4326, crs, always_xy=True).transform(lon, lat))
    degrees = Transformer.from_crs(crs, 4326, always_xy=True).transform(x, y)
    # In degrees, whatever the unit of the grid's own angles.
    own = Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
    scale = crs.geodetic_crs.axis_info[0].unit_conversion_factor / CRS(4326).axis_info[0].unit_conversion_factor
    ring = own.transform([x, x + SIDE, x + SIDE, x], [y, y, y + SIDE, y + SIDE])
    area, _ = crs.get_geod().polygon_area_perimeter(*([value * scale for value in axis] for axis in ring))
    grids.append({
        "code": code, "position": [x, y], "degrees": [round(value, 9) for value in degrees],
        "area": round(abs(area), 4), "prj": crs.to_wkt("WKT1_ESRI"),
    })
print(json.dumps(grids))
