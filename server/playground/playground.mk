$(BUILD)/server/playground/playground.o: $(wildcard $(addprefix server/playground/*.,html css js) \
    api/examples/*.json api/examples/*/*.png)
