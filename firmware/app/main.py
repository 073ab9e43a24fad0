# Written by `ucascade flash`. Once you edit this file it is yours, and flash leaves it alone.
import ucapp

ucapp.main()
