@echo off
rem Double-click to start GOLLuM Lab. It needs no admin rights.
setlocal
rem Unlike cd, pushd also works on a network share.
pushd "%~dp0"
set "OURS=%USERPROFILE%\.gollum-lab"
set "SUITS=import sys; sys.exit(sys.version_info.minor not in range(11, 15) or 'AMD64' not in sys.version)"

set "PYTHON="
for %%V in (3.13 3.12 3.11 3.14) do call :try py -%%V
call :try python
call :try .venv\Scripts\python.exe
call :try "%OURS%\env\Scripts\python.exe"
if defined PYTHON goto start

echo GOLLuM Lab needs Python 3.11 to 3.14 for 64-bit Intel or AMD, and none was found.
echo Press a key to download one with uv (astral.sh), or close this window.
pause >nul
set "UV_UNMANAGED_INSTALL=%OURS%\tools"
set "UV_PYTHON_INSTALL_DIR=%OURS%\tools\python"
if not exist "%OURS%\tools\uv.exe" powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
set PYTHON="%OURS%\tools\uv.exe" run --no-project --python cpython-3.11-windows-x86_64-none python

:start
%PYTHON% run.py %*
set "STATUS=%ERRORLEVEL%"
popd
if not "%STATUS%"=="0" pause
exit /b %STATUS%

:try
if defined PYTHON exit /b
%* -c "%SUITS%" >nul 2>nul
if "%ERRORLEVEL%"=="0" set PYTHON=%*
exit /b
