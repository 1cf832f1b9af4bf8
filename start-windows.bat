@echo off
rem Double-click to start GOLLuM Lab. It needs no admin rights.
setlocal
cd /d "%~dp0"

for %%P in (".venv\Scripts\python.exe" "py -3.13" "py -3.12" "py -3.11" "py -3" "python") do (
    %%~P -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul && (
        set "PYTHON=%%~P"
        goto start
    )
)

echo GOLLuM Lab needs Python 3.11 or newer, and none was found.
echo Press a key to download one into this folder with uv (astral.sh), or close this window.
pause >nul
set "UV_UNMANAGED_INSTALL=%CD%\.tools"
set "UV_PYTHON_INSTALL_DIR=%CD%\.tools\python"
if not exist .tools\uv.exe powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
set "PYTHON=.tools\uv.exe run --no-project --python 3.11 python"

:start
%PYTHON% run.py %*
if errorlevel 1 pause
