"""The Execution API: for programs, with a brain key, in camelCase."""
