"""Does an agent select the right rules? This stands outside the compiler, which never imports it."""
