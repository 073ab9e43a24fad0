intptr_t mp_small_int_floor_divide(intptr_t, intptr_t);
