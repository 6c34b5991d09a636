/* Loaded into a Windows program, this lists its controls whenever the file $PROBE_ASK appears. */
#define UNICODE
#define WINVER 0x0A00
#include <windows.h>
#include <commctrl.h>
#include <stdio.h>

static FILE *out;
static RECT clip;
static BOOL first;

static void put_box(const char *key, RECT r) {
    fprintf(out, "\"%s\":[%ld,%ld,%ld,%ld]", key, r.left, r.top, r.right - r.left, r.bottom - r.top);
}

/* A name loses its mnemonic mark and its shortcut. */
static void put_text(const char *key, const WCHAR *text) {
    BOOL name = !strcmp(key, "name");
    fprintf(out, ",\"%s\":\"", key);
    for (; *text && !(name && *text == '\t'); text++)
        if (!name || *text != '&' || *++text) fprintf(out, "\\u%04x", *text);
    fputc('"', out);
}

static void put_flag(const char *key, BOOL value) { fprintf(out, ",\"%s\":%s", key, value ? "true" : "false"); }

/* Ends the control before it. What is put next belongs to this one. */
static void begin(const char *kind, RECT box, BOOL enabled) {
    fprintf(out, "%s{\"kind\":\"%s\",", first ? "" : "},", kind);
    first = FALSE;
    put_box("box", box), fputc(',', out), put_box("clip", clip), put_flag("enabled", enabled);
}

static BOOL is(HWND window, const WCHAR *class) {
    WCHAR name[64] = L"";
    GetClassName(window, name, 64);
    return !_wcsnicmp(name, class, wcslen(class));
}

static RECT place(HWND window) {
    RECT box;
    GetWindowRect(window, &box);
    return box;
}

static RECT on_screen(HWND window, RECT box) {
    MapWindowPoints(window, NULL, (POINT *)&box, 2);
    return box;
}

/* By Windows' convention a control's label is the static text before it, here only if that stands beside or over it. */
static void put_caption(HWND window) {
    HWND label = GetWindow(window, GW_HWNDPREV);
    WCHAR text[256] = L"";
    if (!is(label, L"Static") || !IsWindowVisible(label) || !GetWindowText(label, text, 256)
        || wcslen(text) > 40) return;
    RECT a = place(label), b = place(window);
    BOOL beside = a.left < b.left && a.top < b.bottom && a.bottom > b.top;
    if (beside || (abs(a.left - b.left) < 8 && a.top < b.top && b.top - a.bottom < a.bottom - a.top))
        put_text("name", text), fputc(',', out), put_box("name_box", a);
}

static void put_value(HWND window, const WCHAR *text, int margin) {
    HDC canvas = CreateCompatibleDC(NULL);
    SIZE size;
    SelectObject(canvas, (HFONT)SendMessage(window, WM_GETFONT, 0, 0));
    GetTextExtentPoint32(canvas, text, wcslen(text), &size);
    DeleteDC(canvas);
    if (size.cx + margin <= place(window).right - place(window).left) put_text("value", text);
}

static void menu(HWND window, HMENU items) {
    for (int n = 0; n < GetMenuItemCount(items); n++) {
        WCHAR text[256];
        RECT box;
        if (!GetMenuString(items, n, text, 256, MF_BYPOSITION) || !GetMenuItemRect(window, items, n, &box)) continue;
        begin("menuitem", box, !(GetMenuState(items, n, MF_BYPOSITION) & (MF_GRAYED | MF_DISABLED)));
        put_text("name", text);
    }
}

static void button(HWND window, RECT box, BOOL on, LONG style, const WCHAR *text) {
    int type = style & BS_TYPEMASK;
    BOOL radio = type == BS_RADIOBUTTON || type == BS_AUTORADIOBUTTON;
    if (type == BS_GROUPBOX) return;
    if ((radio || (type >= BS_CHECKBOX && type <= BS_AUTO3STATE)) && !(style & BS_PUSHLIKE)) {
        begin(radio ? "radio" : "checkbox", box, on);
        put_flag("checked", SendMessage(window, BM_GETCHECK, 0, 0)), put_flag("with_caption", TRUE);
    } else begin(type == BS_OWNERDRAW ? "ignore" : *text && !(style & (BS_ICON | BS_BITMAP))
        ? "button" : "icon", box, on);
    put_text("name", text);
}

static void tabs(HWND window) {
    for (int n = 0; n < TabCtrl_GetItemCount(window); n++) {
        WCHAR text[256] = L"";
        TCITEM item = {.mask = TCIF_TEXT, .pszText = text, .cchTextMax = 256};
        RECT box;
        SendMessage(window, TCM_GETITEM, n, (LPARAM)&item), SendMessage(window, TCM_GETITEMRECT, n, (LPARAM)&box);
        begin("tab", on_screen(window, box), TRUE);
        put_text("name", text), put_flag("selected", n == TabCtrl_GetCurSel(window));
    }
}

static void tools(HWND window) {
    for (int n = 0; n < SendMessage(window, TB_BUTTONCOUNT, 0, 0); n++) {
        TBBUTTON tool;
        WCHAR text[256] = L"";
        RECT box;
        SendMessage(window, TB_GETBUTTON, n, (LPARAM)&tool);
        if (tool.fsStyle & BTNS_SEP || !SendMessage(window, TB_GETITEMRECT, n, (LPARAM)&box)) continue;
        SendMessage(window, TB_GETBUTTONTEXT, tool.idCommand, (LPARAM)text);
        BOOL worded = *text && box.right - box.left > 3 * GetSystemMetrics(SM_CXSMICON);
        begin(worded ? "button" : "icon", on_screen(window, box), tool.fsState & TBSTATE_ENABLED),
            put_text("name", text);
    }
}

static void scroll_bar(HWND window, LONG which) {
    SCROLLINFO range = {.cbSize = sizeof range, .fMask = SIF_ALL};
    RECT box;
    if (!(GetWindowLong(window, GWL_STYLE) & (which == SB_VERT ? WS_VSCROLL : WS_HSCROLL))) return;
    GetClientRect(window, &box), GetScrollInfo(window, which, &range);
    if (which == SB_VERT) box.left = box.right, box.right += GetSystemMetrics(SM_CXVSCROLL);
    else box.top = box.bottom, box.bottom += GetSystemMetrics(SM_CYHSCROLL);
    begin(range.nPage && range.nMax - range.nMin >= (int)range.nPage
        ? "scrollbar" : "ignore", on_screen(window, box), TRUE);
}

static void walk(HWND parent, RECT room) {
    for (HWND each = GetWindow(parent, GW_CHILD); each; each = GetWindow(each, GW_HWNDNEXT)) {
        if (!IsWindowVisible(each)) continue;
        WCHAR text[512] = L"";
        RECT box = place(each), inner;
        LONG style = GetWindowLong(each, GWL_STYLE);
        BOOL on = IsWindowEnabled(each);
        HWND next = GetWindow(each, GW_HWNDNEXT);
        SendMessage(each, WM_GETTEXT, 512, (LPARAM)text);
        clip = room;
        if (is(each, L"Button")) button(each, box, on, style, text);
        else if (is(each, L"ComboBox") && (style & 3) != CBS_SIMPLE) {
            begin("list", box, on), put_caption(each);
            if (*text && (!(style & (CBS_OWNERDRAWFIXED | CBS_OWNERDRAWVARIABLE)) || style & CBS_HASSTRINGS))
                put_value(each, text, GetSystemMetrics(SM_CXVSCROLL) + 6);
        } else if ((is(each, L"Edit") || is(each, L"RichEdit")) && style & ES_MULTILINE) {
            begin("area", box, on), scroll_bar(each, SB_VERT), scroll_bar(each, SB_HORZ);
        } else if (is(each, L"Edit")) {
            BOOL spins = is(next, UPDOWN_CLASS) && IsWindowVisible(next);
            if (spins) inner = place(next), UnionRect(&box, &box, &inner);
            begin(spins ? "spinbox" : "field", box, on), put_caption(each);
            if (!(style & ES_PASSWORD)) put_value(each, text, 6);
        } else if (is(each, TRACKBAR_CLASS)) begin("slider", box, on), put_caption(each);
        else if (is(each, L"ListBox") || is(each, L"ComboLBox") || is(each, WC_LISTVIEW)
            || is(each, WC_TREEVIEW)) begin("ignore", box, on);
        else {
            if (is(each, WC_TABCONTROL)) tabs(each);
            else if (is(each, TOOLBARCLASSNAME)) tools(each);
            else if (is(each, L"Static") ? (style & SS_TYPEMASK) == SS_OWNERDRAW : !GetWindow(each,
                GW_CHILD) && !is(each, L"msctls_"))
                begin("ignore", box, on);
            IntersectRect(&inner, &room, &box);
            walk(each, inner);
        }
    }
}

static BOOL CALLBACK surface(HWND window, LPARAM count) {
    DWORD process;
    GetWindowThreadProcessId(window, &process);
    if (!IsWindowVisible(window) || process != GetCurrentProcessId()) return TRUE;
    fputs((*(int *)count)++ ? ",{" : "{", out), put_box("box", clip = place(window)), fputs(",\"controls\":[", out);
    first = TRUE;
    if (is(window, L"#32768")) menu(window, (HMENU)SendMessage(window, MN_GETHMENU, 0, 0));
    else menu(window, GetMenu(window));
    walk(window, clip);
    fputs(first ? "]}" : "}]}", out);
    return TRUE;
}

static DWORD WINAPI serve(void *unused) {
    SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_SYSTEM_AWARE);
    for (;; Sleep(150)) {
        int count = 0;
        if (remove(getenv("PROBE_ASK"))) continue;
        out = fopen(getenv("PROBE_ANSWER"), "wb");
        fputc('[', out), EnumWindows(surface, (LPARAM)&count), fputs("]\n", out), fclose(out);
    }
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *unused) {
    if (reason == DLL_PROCESS_ATTACH) CreateThread(NULL, 0, serve, NULL, 0, NULL);
    return TRUE;
}
