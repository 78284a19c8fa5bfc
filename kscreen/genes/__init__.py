"""The bundled human gene tables, and which gene an id stands for. See data/NOTICE.md."""
