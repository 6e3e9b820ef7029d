/* ---- Tables: a part of lanesort.h ---- */
