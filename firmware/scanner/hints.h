/* Hints that make compilers write quicker and smaller code for a microcontroller. None changes a
   result, and each is empty where it is not needed. */
#ifndef UCASCADE_HINTS_H
#define UCASCADE_HINTS_H

/* Most instructions of a Cortex-M0+ reach only eight registers. After UC_PIN(x), x is in one of
   them, and the compiler has forgotten what it knew of x. So it cannot regroup sums, or replace a
   branch with longer arithmetic, both of which use up the registers. */
#if defined(__GNUC__) && defined(__thumb__) && !defined(__thumb2__)
#define UC_PIN(x) __asm__ __volatile__("" : "+l"(x))
#else
#define UC_PIN(x) ((void)0)
#endif

/* There, gcc gives those registers to long-lived variables unless they are UC_COLD, and moves a
   function's blocks beyond the reach of a short branch unless it is UC_BRANCHY. */
#if defined(__GNUC__) && defined(__thumb__) && !defined(__thumb2__) && !defined(__clang__)
#define UC_COLD volatile
#define UC_BRANCHY __attribute__((optimize("no-reorder-blocks")))
#else
#define UC_COLD
#define UC_BRANCHY
#endif

/* Goes before a loop, which clang -O2 would otherwise write out four times for little gain. */
#if defined(__clang__) && defined(__thumb__)
#define UC_ROLLED _Pragma("clang loop unroll(disable)")
#else
#define UC_ROLLED
#endif

#endif
