// Ends the first file of a case.
#ifdef INCLUDEMAIN
int main(void) {
#ifndef OMITGOOD
  good();
#endif
#ifndef OMITBAD
  bad();
#endif
  return 0;
}
#endif
