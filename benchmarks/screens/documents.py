"""The files that the applications open."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

from PIL import Image

CUSTOMERS = ["Ann Lee", "Omar Haddad", "Greta Lind", "Pavel Novak", "Mei Tanaka", "Luis Ortega"]
ITEMS = ["Bolts", "Washers", "Hinges", "Brackets", "Cable ties"]
ORDERS = [(1040 + n, CUSTOMERS[n % 6], ITEMS[n % 5], 3 + 7 * n % 40, round(4.2 + 13.37 * n % 90, 2)) for n in range(40)]
NOTES = """Meeting notes, 14 March

The supplier will deliver the hinges on Friday.
Ann checks invoice 1042 against the order, and Omar calls the carrier.

To do:
- Save the price list as PDF
- Cancel the second order of washers
"""
PROGRAM = '''def total(orders):
    """The sum of all orders."""
    return sum(count * price for count, price in orders)


print(total([(3, 4.20), (10, 17.57)]))
'''
DRAWING = """<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300">
<rect x="40" y="40" width="180" height="110" fill="#38c" stroke="#123" stroke-width="4"/>
<circle cx="280" cy="190" r="70" fill="#e83"/></svg>"""


def write(home: Path) -> None:
    for name in ("Documents", "Downloads", "Invoices", "Pictures"):
        (home / name).mkdir()
    for name, text in (("notes.txt", NOTES), ("total.py", PROGRAM), ("drawing.svg", DRAWING)):
        (home / name).write_text(text)
    with (home / "orders.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Number", "Customer", "Item", "Count", "Price"), *ORDERS])
    with closing(sqlite3.connect(home / "orders.db")) as base, base:
        base.execute(
            "create table orders (number integer primary key, customer text, item text, count int, price real)"
        )
        base.executemany("insert into orders values (?, ?, ?, ?, ?)", ORDERS)
    shades = [Image.linear_gradient("L"), Image.radial_gradient("L"), Image.linear_gradient("L").rotate(90)]
    Image.merge("RGB", shades).resize((480, 320)).save(home / "photo.png")
