// A libtensorflow program, which also builds as a module for another program to open.
#include <stddef.h>

void* TF_NewSessionOptions(void);
void* TFE_NewContextOptions(void);

int main(void) {
  return TF_NewSessionOptions() == NULL || TFE_NewContextOptions() == NULL;
}
