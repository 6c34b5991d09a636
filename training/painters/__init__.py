"""Each painter draws forms (`training.forms`) with one real toolkit, which then says where everything is.

    PYTHON -m training.painters.NAME FOLDER COUNT SEED

writes COUNT sheets, `NAME-00001.png` with `NAME-00001.json`. A sheet is the inside of one window or popup. The JSON:

    role      "window", or "popup" for a menu or an open drop-down
    titled    whether the sheet has its own title bar, as a GTK header bar or a web dialog's heading
    scale     pixels for each logical pixel
    controls  [{kind, box, checked, selected, enabled, hidden}]; all but `kind` and `box` are optional
    texts     [{box, role, enabled, cut_off}]; all but `box` are optional
    panes     [{kind, box}]: "area" (multi-line text), "table" (also a tree or a list box), "group" (a framed one)

A box is [x, y, width, height] in the sheet's pixels, clipped to what shows. Everything that shows must be listed.

A control's box is its visible outline: for a check box or a radio button the square or circle alone, for a spin box or
a list the whole with its arrows. Kinds are those of `deskhand.vision.maps`: button (has words), icon (a button with
only a picture), field, spinbox, list (a drop-down, also an editable one), checkbox, switch, radio, tab, menuitem (in a
bar, a menu or an open drop-down), slider, scrollbar, and heading (of a table's column). Links are texts.

A text is one line of one label, cell or value. Its box need only hold all of that line and no other ink: it is
shrunk to the ink later. Roles: "link", "placeholder", "cell" (in a table, tree or list box), "title" (of a window),
"legend" (of a group or a section). `cut_off` is for a line that ends in an ellipsis that the toolkit put there, or
that runs past its edge. The dots of a password are not text: the field is `hidden`.
"""
