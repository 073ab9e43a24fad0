# For ports that build with make: USER_C_MODULES is the folder above this one.
SRC_USERMOD_C += $(wildcard $(USERMOD_DIR)/*_module.c)
