/* Usage: win32_start.exe LIBRARY COMMAND. Starts a Windows program and has it load the probe: Wine tells only a
   program itself about its menus. */
#include <windows.h>

int main(int count, char **arguments) {
    STARTUPINFOA start = {.cb = sizeof start};
    PROCESS_INFORMATION made;
    if (count != 3 || !CreateProcessA(NULL, arguments[2], NULL, NULL, FALSE, 0, NULL, NULL, &start, &made)) return 1;
    WaitForInputIdle(made.hProcess, 60000);
    void *path = VirtualAllocEx(made.hProcess, NULL, MAX_PATH, MEM_COMMIT, PAGE_READWRITE);
    WriteProcessMemory(made.hProcess, path, arguments[1], strlen(arguments[1]) + 1, NULL);
    void *load = GetProcAddress(GetModuleHandleA("kernel32"), "LoadLibraryA");
    return WaitForSingleObject(CreateRemoteThread(made.hProcess, NULL, 0, load, path, 0, NULL), INFINITE);
}
