package header

// #include <local_answer.h>
import "C"

const answer = C.ANSWER
