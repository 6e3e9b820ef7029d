/* ---- Ranks: a part of lanesort.h ---- */
