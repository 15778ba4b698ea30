"""Any MuJoCo robot in the window, and the page that builds one."""
